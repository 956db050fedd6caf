package job

import "testing"

func TestOverridesAreReadAsPeopleAndFlinkWriteThem(t *testing.T) {
	for _, text := range []string{"b:2,a:1", " a: 1 ,\r\n b:2,\n", "{a: '1', b: '2'}"} {
		if sizes, err := ParseSizes(text); err != nil || sizes.String() != "a:1,b:2" {
			t.Errorf("%q gives %v, %v", text, sizes, err)
		}
	}
	for _, text := range []string{"a=1", "a:1;b:2", "a:0"} {
		if sizes, err := ParseSizes(text); err == nil {
			t.Errorf("%q gives %v", text, sizes)
		}
	}
}
