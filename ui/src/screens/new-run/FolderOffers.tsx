import type { FolderOutlook, FolderSettings, SetupProposal } from "@/api/generated";
import { refresh, useCommand } from "@/api/queries";
import { Button } from "@/components/Button";
import { Fact, Facts } from "@/components/Facts";
import { Notice, ProblemNotice } from "@/components/Notice";
import { VisibleCode } from "@/components/VisibleText";
import { PathTicks, usePathTicks } from "@/features/folder/PathTicks";
import { formatPairs } from "@/lib/pairs";
import { plural, t } from "@/lib/text";
import { undecided, withProposal } from "./proposal";

type Props = { folder: string; outlook: FolderOutlook; isNewContainer: boolean };

/** What Paddock found in the folder, and saves for it at one click. A run starts without it too. */
export function FolderOffers({ folder, outlook, isNewContainer }: Props) {
  const { settings, ignored_files: ignored } = outlook;
  const proposal = outlook.proposal && undecided(outlook.proposal, settings);
  const ticks = usePathTicks(ignored);
  // One for both offers, so that neither saves over what the other has just saved.
  const save = useCommand("save_folder", () => refresh("folder_outlook"));
  const saveAs = (changed: FolderSettings) => save.mutate({ workspace: folder, settings: changed });
  return (
    <>
      {proposal && isNewContainer && (
        <Notice
          tone="grey"
          title={t("A set-up from {{source}}", { source: proposal.source })}
          action={
            <Button
              disabled={save.isPending}
              onClick={() => saveAs(withProposal(settings, proposal))}
            >
              {t("Use this set-up")}
            </Button>
          }
        >
          <ProposalFacts {...proposal} />
          <p className="small muted">{t("For the sandbox, before the agent's first step.")}</p>
        </Notice>
      )}
      {ignored.length > 0 && (
        <Notice
          tone="grey"
          title={plural(
            ignored.length,
            "The project may need {{count}} ignored file",
            "The project may need {{count}} ignored files",
          )}
          action={
            <Button
              disabled={save.isPending || ticks.ticked.length === 0}
              onClick={() =>
                saveAs({ ...settings, include: [...settings.include, ...ticks.ticked] })
              }
            >
              {t("Include")}
            </Button>
          }
        >
          <PathTicks {...ticks} />
          <p className="small muted">
            {t("The copy leaves out what git ignores, unless you include it.")}
          </p>
        </Notice>
      )}
      <ProblemNotice problem={save.error} />
    </>
  );
}

/** All of it and uncut, since the folder's files chose it and the user is about to agree. */
function ProposalFacts({ setup, image, env }: SetupProposal) {
  const facts = {
    [t("Command")]: setup,
    [t("Image")]: image,
    [t("Variables")]: formatPairs(env, "="),
  };
  return (
    <Facts>
      {Object.entries(facts).map(
        ([name, text]) =>
          text && (
            <Fact key={name} name={name}>
              <VisibleCode className="verbatim" text={text} />
            </Fact>
          ),
      )}
    </Facts>
  );
}
