import { Check, GitMerge, GitPullRequest, GitPullRequestClosed, X } from "lucide-react";
import { toast } from "sonner";
import type { Output } from "../api/client.ts";
import { act, useAnswerSoon } from "../api/queries.ts";
import { labelOf } from "../text/format.ts";
import { OutLink } from "../text/out-link.tsx";
import { Button, Spinner } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Badge, Notice } from "../ui/marks.tsx";

type PullRequest = Output<"pullRequests.list">["pullRequests"][number];

const STATE_MARKS = {
  open: <GitPullRequest className="text-good" />,
  merged: <GitMerge className="text-accent" />,
  closed: <GitPullRequestClosed className="text-bad" />,
};
const CHECK_MARKS = {
  running: <Spinner />,
  passed: <Check className="text-good" />,
  failed: <X className="text-bad" />,
};
const CHECK_ORDER = ["failed", "running", "passed"];
const CHECK_WARNINGS: Record<string, string> = {
  failed: "Its checks have failed.",
  running: "Its checks are still running.",
};

function MergeButton({
  threadId,
  pull,
  commit = pull.commit,
}: {
  threadId: string;
  pull: PullRequest;
  commit?: string;
}) {
  const { repository, number, base, checksState, isDraft, hasConflict } = pull;
  if (pull.state !== "open" || commit !== pull.commit) return null;
  return (
    // A new commit closes the dialog, so that nobody confirms one that they have not seen.
    <FormDialog
      key={commit}
      trigger={
        <Button
          look={checksState in CHECK_WARNINGS ? "plain" : "primary"}
          icon={GitMerge}
          disabled={isDraft || hasConflict}
        >
          Merge
        </Button>
      }
      title={`Merge ${repository}#${number}?`}
      description={`Commit ${commit.slice(0, 7)} goes into ${base}. ${CHECK_WARNINGS[checksState] ?? ""}`}
      submit="Merge"
      onSubmit={async () =>
        toast.success((await act("pullRequests.merge", { threadId, repository, number, commit })).message)
      }
    />
  );
}

/** The button for a merge that the agent has asked for, while that commit is still the head. */
export function AskedMerge({ threadId, url, headSha }: { threadId: string; url: string; headSha: string }) {
  const pull = useAnswerSoon("pullRequests.list", { threadId })?.pullRequests.find((listed) => listed.url === url);
  return pull && <MergeButton threadId={threadId} pull={pull} commit={headSha} />;
}

export function PullRequests({ threadId }: { threadId: string }) {
  return useAnswerSoon("pullRequests.list", { threadId })?.pullRequests.map((pull) => {
    const { url, title, repository, number, state, isDraft, hasConflict, reviewState, checks, fault } = pull;
    return (
      <article key={url} className="space-y-2 rounded-lg border p-3">
        <div className="flex gap-2 [&>svg]:mt-0.5">
          {STATE_MARKS[state]}
          <div className="min-w-0 wrap-anywhere">
            <OutLink href={url} className="font-medium hover:underline">
              {title}
            </OutLink>
            <p className="text-xs text-muted">{`${repository}#${number}`}</p>
          </div>
        </div>
        {checks.length > 0 && (
          <ul aria-label="Checks" className="space-y-1 border-t pt-2 text-xs">
            {checks
              .toSorted((left, right) => CHECK_ORDER.indexOf(left.state) - CHECK_ORDER.indexOf(right.state))
              .map((check) => (
                <li key={check.name} className="flex items-center gap-2">
                  {CHECK_MARKS[check.state]}
                  <span className="mr-auto truncate">
                    <OutLink href={check.url} className="hover:underline">
                      {check.name}
                    </OutLink>
                  </span>
                  <span className="shrink-0 text-muted">
                    {check.isRequired && "Required · "}
                    {labelOf(check.state)}
                  </span>
                </li>
              ))}
          </ul>
        )}
        {fault && <Notice tone="bad">{fault}</Notice>}
        <div className="flex flex-wrap items-center gap-1.5">
          <Badge tone={state === "merged" ? "accent" : "plain"}>
            {isDraft && state === "open" ? "Draft" : labelOf(state)}
          </Badge>
          {hasConflict && <Badge tone="bad">Conflict</Badge>}
          {reviewState !== "none" && (
            <Badge tone={reviewState === "approved" ? "good" : "warn"}>{labelOf(reviewState)}</Badge>
          )}
          <span className="flex-1" />
          <MergeButton threadId={threadId} pull={pull} />
        </div>
      </article>
    );
  });
}
