package flink

import (
	"bytes"
	"context"
	"net/url"
	"strconv"
	"strings"

	"github.com/streamadvisor/streamadvisor/internal/job"
)

// maxPathBytes stays under the 4,096-byte request line past which Flink answers 404.
const maxPathBytes = 3900

// number decodes what Flink writes for a metric: a number, a number in quotes, or "NaN".
type number job.Number

func (n *number) UnmarshalJSON(text []byte) error {
	if value, err := strconv.ParseFloat(string(bytes.Trim(text, `"`)), 64); err == nil {
		*n = number(job.Measured(value))
	}
	return nil
}

// count is unknown when negative, which is how Flink says "none yet".
func (n number) count() job.Number {
	if n.Value < 0 {
		return job.Number{}
	}
	return job.Number(n)
}

func (n number) seconds() job.Number { return n.count().Per(1000) }

type metric struct {
	ID    string `json:"id"`
	Value number `json:"value"`
	Sum   number `json:"sum"`
	Max   number `json:"max"`
}

// metrics reads named metrics from an endpoint, in as many requests as the URL limit needs. The names
// of one group stay in one request, so that they come from one of Flink's fetches.
//
// An endpoint that aggregates answers with nothing at all when it lacks one of the names.
func (c *Client) metrics(ctx context.Context, path string, groups ...[]string) (map[string]metric, error) {
	found := map[string]metric{}
	var query strings.Builder
	for i, group := range groups {
		query.WriteString(escapeNames(group))
		if i+1 < len(groups) && len(c.base.Path)+len(path)+query.Len()+len(escapeNames(groups[i+1])) < maxPathBytes {
			continue
		}
		var answer []metric
		if err := c.get(ctx, path+"?get="+strings.TrimPrefix(query.String(), ","), &answer); err != nil {
			return nil, err
		}
		for _, entry := range answer {
			found[entry.ID] = entry
		}
		query.Reset()
	}
	return found, nil
}

func escapeNames(names []string) string {
	var list strings.Builder
	for _, name := range names {
		list.WriteString("," + url.QueryEscape(name))
	}
	return list.String()
}

// perSubtask reads metrics of every subtask, and returns a lookup by index and name.
func (c *Client) perSubtask(ctx context.Context, vertexPath string, parallelism int, namesOf func(subtask int) []string) (func(int, string) number, error) {
	id := func(subtask int, name string) string { return strconv.Itoa(subtask) + "." + name }
	groups := make([][]string, parallelism)
	for subtask := range groups {
		for _, name := range namesOf(subtask) {
			if name != "" {
				groups[subtask] = append(groups[subtask], id(subtask, name))
			}
		}
	}
	found, err := c.metrics(ctx, vertexPath+"/metrics", groups...)
	return func(subtask int, name string) number { return found[id(subtask, name)].Value }, err
}
