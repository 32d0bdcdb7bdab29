// Package classcheck shows what Cluster API makes of a ClusterClass, without a cluster.
//
// It runs Cluster API's own webhooks and topology controllers against Kubernetes' own
// API server code. [Load] reads a class and a Cluster, [Start] makes an [Env], and
// [Env.Apply] returns the objects, which the package
// github.com/classcheck/classcheck/matchers can check.
//
// Generated names are random, so objects are addressed by role:
//
//	cluster
//	infrastructure
//	controlPlane[/infrastructure|/healthCheck]
//	machineDeployment/NAME[/infrastructure|/bootstrap|/healthCheck]
//	machinePool/NAME[/infrastructure|/bootstrap]
//	other/KIND/NAME, with [Sources.AllObjects]
//
// NAME is the name in the Cluster's topology, or * for all.
//
// Cluster API keeps its feature gates and its conversion hooks in globals. The first
// case sets them for the whole process, and silences klog and controller-runtime's log
// unless the program has given them a logger.
package classcheck
