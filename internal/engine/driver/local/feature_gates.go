package local

import (
	"fmt"
	"runtime"
	"strings"
	"sync"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/component-base/featuregate"
	"sigs.k8s.io/cluster-api/feature"

	"github.com/classcheck/classcheck/internal/input"
)

// patchEnginePackage is the import path of Cluster API's patch engine. Those of its parts start with it.
const patchEnginePackage = "sigs.k8s.io/cluster-api/core/reconcilers/topology/cluster/patches"

// chosenGates are the feature gates of the first case in this process. They are nil until there is one.
var chosenGates struct {
	sync.Mutex
	gates input.FeatureGates
}

// UseFeatureGates sets Cluster API's feature gates for a case. Cluster API keeps
// them for the whole process, so it fails if an earlier case has had others.
func UseFeatureGates(stated input.FeatureGates) error {
	setGlobals()
	chosenGates.Lock()
	defer chosenGates.Unlock()

	if chosenGates.gates == nil {
		chosenGates.gates = stated.WithDefaults()
		setFeatureGates(stated)
	}
	if name, differs := chosenGates.gates.Difference(stated); differs {
		return fmt.Errorf("the feature gate %s is %t in this process since an earlier case, and Cluster API keeps one set of gates; "+
			"run the cases that need other gates in a process of their own", name, chosenGates.gates[name])
	}
	return nil
}

// ForgetFeatureGates lets the next case choose the gates anew. No server may be running.
func ForgetFeatureGates() {
	chosenGates.Lock()
	defer chosenGates.Unlock()
	chosenGates.gates = nil
}

// setFeatureGates gives Cluster API the stated gates, and classcheck's values for the others. The names must be valid.
func setFeatureGates(stated input.FeatureGates) {
	gates := stated.WithDefaults()
	// This gate only delays reconciles, and changes no result. Here one pass follows another at once.
	gates[string(feature.ReconcilerRateLimiting)] = false
	utilruntime.Must(feature.MutableGates.SetFromMap(gates))
}

// probeFriendlyGates are Cluster API's gates, except that the patch engine always finds RuntimeSDK on.
//
// The trace's probe is an external patch, which the engine runs only with that gate. The engine asks for
// nothing else, and meets no other external patch while the gate is off, because the webhook refuses such a class.
type probeFriendlyGates struct{ featuregate.FeatureGate }

// Enabled reports whether a gate is on for its caller.
func (g probeFriendlyGates) Enabled(gate featuregate.Feature) bool {
	isOn := g.FeatureGate.Enabled(gate)
	if isOn || gate != feature.RuntimeSDK {
		return isOn
	}

	caller, _, _, _ := runtime.Caller(1)
	return strings.HasPrefix(runtime.FuncForPC(caller).Name(), patchEnginePackage)
}
