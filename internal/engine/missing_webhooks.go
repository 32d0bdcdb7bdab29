package engine

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/classcheck/classcheck/internal/input"
	"github.com/classcheck/classcheck/internal/model"
)

// missingWebhooks are the webhooks that a class's input configures, and that its server does not call.
type missingWebhooks []input.Webhook

// missingWebhooks returns the webhooks that do not run for a class.
func (l *Lease) missingWebhooks(class *input.Class) missingWebhooks {
	return slices.DeleteFunc(slices.Clone(class.UnservedWebhooks), l.server.runs)
}

// notices warns that the webhooks for a class's kinds do not run. The warning is about the file that
// configures them, and names no kind. So all classes of a provider share it, and it is printed once.
func (webhooks missingWebhooks) notices(class *input.Class) []model.Notice {
	var notices []model.Notice
	for _, definition := range class.CRDs.Definitions {
		kind := schema.GroupKind{Group: definition.Spec.Group, Kind: definition.Spec.Names.Kind}
		i := slices.IndexFunc(webhooks, func(webhook input.Webhook) bool { return webhook.Sees(kind) })
		if i >= 0 {
			warning := model.Warningf(model.Position{File: webhooks[i].Position.File},
				"these webhooks do not run, so the provider's own defaults and checks are missing; run its manager with --provider")
			warning.Reason = model.ReasonWebhooksSkipped
			notices = append(notices, warning)
		}
	}
	return model.SortNotices(notices)
}

// qualify marks those problems of a rejection that one of the webhooks might have prevented. Any other error stays as it is.
func (webhooks missingWebhooks) qualify(err error) error {
	rejection, isRejection := errors.AsType[*model.Rejection](err)
	if !isRejection || len(webhooks) == 0 {
		return err
	}

	problems := slices.Clone(rejection.Problems)
	for i, problem := range problems {
		mayMend := func(webhook input.Webhook) bool {
			return webhook.IsMutating && slices.ContainsFunc(problem.DefaultableIn, webhook.Sees)
		}
		if found := slices.IndexFunc(webhooks, mayMend); found >= 0 {
			problems[i].Reason = model.ReasonDefaulterNotRun
			problems[i].Hint += fmt.Sprintf("; the webhook %s may mend this, but did not run; run it with --provider", webhooks[found].Name)
		}
	}
	return model.Reject(problems...)
}
