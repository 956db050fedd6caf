package job

import (
	"cmp"
	"strings"
)

// AutoscalerOption reads an option of Apache's autoscaler, in lower case, under either of its prefixes.
func AutoscalerOption(option func(key string) string, key string) string {
	return strings.ToLower(cmp.Or(option("job.autoscaler."+key), option("kubernetes.operator.job.autoscaler."+key)))
}

// AutoscalerScales reports whether a Flink configuration lets Apache's autoscaler change the job.
func AutoscalerScales(option func(key string) string) bool {
	return AutoscalerOption(option, "enabled") == "true" && AutoscalerOption(option, "scaling.enabled") != "false"
}
