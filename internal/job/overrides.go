package job

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// OverridesKey is the Flink option that sets the parallelism of single vertices.
const OverridesKey = "pipeline.jobvertex-parallelism-overrides"

// Sizes maps vertex ids to parallelism.
type Sizes map[string]int

// SizesOf pairs vertices with a parallelism each.
func SizesOf(vertices []Vertex, parallelism []int) Sizes {
	sizes := make(Sizes, len(vertices))
	for i := range vertices {
		sizes[vertices[i].ID] = parallelism[i]
	}
	return sizes
}

// String is the value of OverridesKey. It is sorted because the Flink operator compares it as text.
func (s Sizes) String() string {
	pairs := make([]string, 0, len(s))
	for _, id := range slices.Sorted(maps.Keys(s)) {
		pairs = append(pairs, id+":"+strconv.Itoa(s[id]))
	}
	return strings.Join(pairs, ",")
}

// ParseSizes reads a value of OverridesKey, as a list of pairs or in the braces that Flink 2 prints.
func ParseSizes(text string) (Sizes, error) {
	sizes := Sizes{}
	for pair := range strings.SplitSeq(strings.Trim(strings.TrimSpace(text), "{}"), ",") {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		id, value, _ := strings.Cut(pair, ":")
		const padding = " \t\r\n'\""
		parallelism, err := strconv.Atoi(strings.Trim(value, padding))
		if err != nil || parallelism < 1 {
			return nil, fmt.Errorf("%q is not <vertex id>:<parallelism>", strings.TrimSpace(pair))
		}
		sizes[strings.Trim(id, padding)] = parallelism
	}
	return sizes, nil
}
