package yamledit

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/streamadvisor/streamadvisor/internal/fault"
)

// editObject finds the manifest of the object, or else the patch for it.
func (e *editor) editObject() (Result, error) {
	var manifests []*yaml.Node
	for _, document := range e.documents {
		manifests = append(append(manifests, document), itemsAt(document, "items")...)
	}
	manifests = slices.DeleteFunc(manifests, func(manifest *yaml.Node) bool { return !e.isObject(manifest) })
	switch {
	case len(manifests) == 1:
		return e.editDocument(manifests[0])
	case len(manifests) > 1:
		return Result{}, fault.New(AmbiguousDocument, "the documents on lines %d and %d are both %s %s: remove one, or write metadata.namespace in each",
			manifests[0].Line, manifests[1].Line, e.Kind, e.Name)
	case len(e.documents) == 1 && isOperationList(e.documents[0]):
		return e.editOperations(e.documents[0])
	}
	if patches := e.inlinePatches(); len(patches) > 0 {
		return e.editInline(patches)
	}
	return Result{}, fault.New(DocumentNotFound, "it holds no %s named %s for namespace %s, and no patch for it: correct spec.git.path, "+
		"or set spec.git.valuePath if it holds Helm values or kustomize renames the object", e.Kind, e.Name, e.Namespace)
}

func (e *editor) isObject(manifest *yaml.Node) bool {
	return textAt(manifest, "kind") == e.Kind && e.isNamed(lookup(manifest, "metadata"))
}

// isNamed accepts a missing namespace, which the GitOps tool or kustomize fills in.
func (e *editor) isNamed(metadata *yaml.Node) bool {
	namespace := textAt(metadata, "namespace")
	return textAt(metadata, "name") == e.Name && (namespace == "" || namespace == e.Namespace)
}

// editValues sets the value at ValuePath.
func (e *editor) editValues() (Result, error) {
	if len(e.documents) == 0 {
		change := e.insertLines(len(e.text), e.blockLines(e.route.keys, 0))
		e.documents = []*yaml.Node{nested(e.route.keys, e.value)}
		return e.prove(change, e.documents[0])
	}
	documents := slices.Clone(e.documents)
	if len(documents) > 1 {
		// Two keys tell a HelmRelease, with its spec.values, from its neighbours.
		documents = slices.DeleteFunc(documents, func(document *yaml.Node) bool {
			at, err := locate(place{node: document, rest: e.route})
			return err == nil && !at.rest.arrived() && len(e.route.keys)-len(at.rest.keys) < 2
		})
	}
	switch len(documents) {
	case 0:
		return Result{}, fault.New(DocumentNotFound, "none of its documents has %s: correct spec.git.valuePath, or write the value once by hand", e.route)
	case 1:
		return e.editDocument(documents[0])
	}
	return Result{}, fault.New(AmbiguousDocument, "%s fits the documents on lines %d and %d: give the job's values a file of their own",
		e.route, documents[0].Line, documents[1].Line)
}
