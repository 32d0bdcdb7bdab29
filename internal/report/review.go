package report

import (
	"io"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/check/diff"
	"github.com/classcheck/classcheck/internal/check/repo"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/internal/report/html"
)

// Reviews say what has changed in a repository's targets since a commit. They are a part of the result of check, and the result of diff without files.
type Reviews struct {
	List    []*repo.Review
	BaseRef string
}

// Summary counts the targets that have changed.
func (r Reviews) Summary() string {
	count := 0
	for _, review := range r.List {
		count += len(review.Targets)
	}
	return model.Count(count, "target") + " changed since " + r.BaseRef
}

// reviewHeading names a review's targets, followed by its remark.
func reviewHeading(review *repo.Review) string {
	heading := strings.Join(review.Targets, ", ")
	if review.Remark != "" {
		return heading + ": " + review.Remark
	}
	return heading
}

// updateVerdict answers whether running Clusters can take a change. It is empty if that was not tried.
func updateVerdict(review *repo.Review) string {
	update := review.Update
	switch {
	case len(update.Clusters) == 0:
		return ""
	case update.Is(diff.Refused):
		return "Running Clusters cannot take this change"
	case review.Fresh.BreakingEdits() > 0:
		return "Running Clusters of the kinds that are marked BREAKS cannot take this change"
	case update.Is(diff.Unjudged):
		return "It is not known whether running Clusters can take this change"
	case update.Is(diff.RollsOut):
		return "Running Clusters can take this change, with a rollout"
	default:
		return "Running Clusters can take this change, without a rollout"
	}
}

// telling returns the groups of an update that have a rollout or a message. The changed objects are those of a new Cluster, which are shown already.
func telling(update diff.Result) []diff.Group {
	return slices.DeleteFunc(update.Groups(), func(group diff.Group) bool { return len(group[0].Rollouts)+len(outcomeMessages(group[0])) == 0 })
}

// linesOf returns a review without its heading, as text.
func linesOf(review *repo.Review) []string {
	var o outline
	o.addDiff(Diff{Result: review.Fresh})
	if verdict := updateVerdict(review); verdict != "" {
		o.add(0, "")
		o.add(0, "%s", verdict)
	}
	for _, group := range telling(review.Update) {
		o.add(1, "%s", groupHeading(group))
		o.addOverview(group, 2)
	}
	return slices.Collect(strings.Lines(o.String()))
}

func (r Reviews) text(w io.Writer, _ bool) error {
	var text strings.Builder
	for i, review := range r.List {
		if i > 0 {
			text.WriteString("\n")
		}
		text.WriteString("== " + Inert(reviewHeading(review)) + "\n" + strings.Join(linesOf(review), ""))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (r Reviews) markdown(w io.Writer) error {
	var c comment
	c.add("### classcheck diff\n\n" + escapeMarkdown(r.Summary()) + "\n\n")
	c.addReviews(r.List)
	_, err := io.WriteString(w, c.text)
	return err
}

// addReviews adds the reviews, with nothing folded. In each, the verdict on running Clusters comes before the long parts.
func (c *comment) addReviews(reviews []*repo.Review) {
	for i, review := range reviews {
		heading := "#### " + escapeMarkdown(strings.Join(review.Targets, ", ")) + "\n\n"
		if review.Remark != "" {
			heading += "It " + escapeMarkdown(review.Remark) + ".\n\n"
		}
		if verdict := updateVerdict(review); verdict != "" {
			heading += "**" + verdict + ".**\n\n"
		}
		if !c.fits(heading) {
			c.add("There is no room for " + model.Count(len(reviews)-i, "more changed target") + ".\n\n")
			return
		}

		c.addClasses(Diff{Result: review.Fresh}, "#####")
		c.addGroups(telling(review.Update), "##### Running", func(*diff.Outcome) string { return "" })
		c.addGroups(review.Fresh.Groups(), "##### New", openChanges)
		c.addOthers(review.Fresh.Others, "#####")
	}
}

// reviewJSON is a review in JSON.
type reviewJSON struct {
	Targets []string  `json:"targets"`
	Remark  string    `json:"remark,omitempty"`
	Fresh   *diffJSON `json:"fresh,omitempty"`
	Update  *diffJSON `json:"update,omitempty"`
}

func toReviewJSON(review *repo.Review) reviewJSON {
	convert := func(result diff.Result) *diffJSON {
		if len(result.Clusters) == 0 && result.IsEmpty() {
			return nil
		}
		return new(Diff{Result: result}.toJSON())
	}
	return reviewJSON{Targets: review.Targets, Remark: review.Remark, Fresh: convert(review.Fresh), Update: convert(review.Update)}
}

func (r Reviews) json(w io.Writer) error {
	return JSON(w, struct {
		Reviews []reviewJSON `json:"reviews"`
	}{convertAll(r.List, toReviewJSON)})
}

// section returns the reviews as a part of a page.
func (r Reviews) section() html.Section {
	section := html.Section{Heading: "Changed since " + r.BaseRef}
	for _, review := range r.List {
		section.Entries = append(section.Entries, html.Entry{Title: reviewHeading(review), Lines: linesOf(review)})
	}
	return section
}

// OnPage returns page with the reviews on it.
func (r Reviews) OnPage(page html.Page) html.Page {
	return withResults(page, r.Summary(), []html.Section{r.section()})
}
