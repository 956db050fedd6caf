package job

// UpgradeMode is how the Flink operator carries state over a change of spec.
type UpgradeMode string

// The upgrade modes that are told apart; the third is last-state.
const (
	UpgradeStateless UpgradeMode = "stateless"
	UpgradeSavepoint UpgradeMode = "savepoint"
)

// Deployment is what a job's manifest says and its REST API does not. It is zero without a manifest.
type Deployment struct {
	// Managed is true when a FlinkDeployment or FlinkSessionJob describes the job.
	Managed     bool
	UpgradeMode UpgradeMode
	// Settled is true when the Flink operator has deployed the spec as it stands.
	Settled bool
	// Elastic is true when more parallelism brings more TaskManagers.
	Elastic bool
	// TaskManagerCores is the CPU of one TaskManager Pod, which the JVM rounds up; 0 when unset.
	TaskManagerCores float64
	Overrides        string
	// OverridesAsMap is true when OverridesKey was written as a YAML map, which Flink ignores.
	OverridesAsMap bool
}
