// Package conversion calls Cluster API's own conversions from v1beta1 to v1beta2 on plain values, without a server.
package conversion

import (
	"context"
	"encoding/json"

	"k8s.io/apimachinery/pkg/runtime/schema"
	bootstrapconversion "sigs.k8s.io/cluster-api/bootstrap/kubeadm/webhooks/conversion"
	controlplaneconversion "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/conversion"
	coreconversion "sigs.k8s.io/cluster-api/core/webhooks/conversion"

	"github.com/classcheck/classcheck/internal/model"
)

// A Func returns the spec in v1beta2 for one in v1beta1.
type Func func(spec any) (any, error)

// conversions has the conversion of each kind that users write.
var conversions = map[string]Func{
	"Cluster.cluster.x-k8s.io":                                  wrap(coreconversion.ConvertClusterV1Beta1ToHub),
	"ClusterClass.cluster.x-k8s.io":                             wrap(coreconversion.ConvertClusterClassV1Beta1ToHub),
	"Machine.cluster.x-k8s.io":                                  wrap(coreconversion.ConvertMachineV1Beta1ToHub),
	"MachineDeployment.cluster.x-k8s.io":                        wrap(coreconversion.ConvertMachineDeploymentV1Beta1ToHub),
	"MachineDrainRule.cluster.x-k8s.io":                         wrap(coreconversion.ConvertMachineDrainRuleV1Beta1ToHub),
	"MachineHealthCheck.cluster.x-k8s.io":                       wrap(coreconversion.ConvertMachineHealthCheckV1Beta1ToHub),
	"MachinePool.cluster.x-k8s.io":                              wrap(coreconversion.ConvertMachinePoolV1Beta1ToHub),
	"MachineSet.cluster.x-k8s.io":                               wrap(coreconversion.ConvertMachineSetV1Beta1ToHub),
	"ClusterResourceSet.addons.cluster.x-k8s.io":                wrap(coreconversion.ConvertClusterResourceSetV1Beta1ToHub),
	"ClusterResourceSetBinding.addons.cluster.x-k8s.io":         wrap(coreconversion.ConvertClusterResourceSetBindingV1Beta1ToHub),
	"IPAddress.ipam.cluster.x-k8s.io":                           wrap(coreconversion.ConvertIPAddressV1Beta1ToHub),
	"IPAddressClaim.ipam.cluster.x-k8s.io":                      wrap(coreconversion.ConvertIPAddressClaimV1Beta1ToHub),
	"KubeadmConfig.bootstrap.cluster.x-k8s.io":                  wrap(bootstrapconversion.ConvertKubeadmConfigV1Beta1ToHub),
	"KubeadmConfigTemplate.bootstrap.cluster.x-k8s.io":          wrap(bootstrapconversion.ConvertKubeadmConfigTemplateV1Beta1ToHub),
	"KubeadmControlPlane.controlplane.cluster.x-k8s.io":         wrap(controlplaneconversion.ConvertKubeadmControlPlaneV1Beta1ToHub),
	"KubeadmControlPlaneTemplate.controlplane.cluster.x-k8s.io": wrap(controlplaneconversion.ConvertKubeadmControlPlaneTemplateV1Beta1ToHub),
}

// ToV1Beta2 returns the conversion of a kind, or nil if the kind is not one of Cluster API or of kubeadm's providers.
func ToV1Beta2(kind schema.GroupKind) Func {
	return conversions[kind.String()]
}

// wrap turns one of Cluster API's functions into a Func.
func wrap[Old, New any](convert func(context.Context, *Old, *New) error) Func {
	return func(spec any) (any, error) {
		var old Old
		if err := json.Unmarshal([]byte(model.JSON(map[string]any{"spec": spec})), &old); err != nil {
			return nil, err
		}
		var converted New
		if err := convert(context.Background(), &old, &converted); err != nil {
			return nil, err
		}

		plain, err := model.Plain(&converted)
		fields, _ := plain.(map[string]any)
		return fields["spec"], err
	}
}
