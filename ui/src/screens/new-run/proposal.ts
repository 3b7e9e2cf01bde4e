import type { FolderSettings, SetupProposal } from "@/api/generated";

/** The part of a proposal that the user has not decided already. Null if there is none. */
export function undecided(proposal: SetupProposal, saved: FolderSettings): SetupProposal | null {
  const setup = saved.setup === null ? proposal.setup : null;
  const image = saved.image === null ? proposal.image : null;
  const variables = Object.entries(proposal.env).filter(
    ([name]) => !Object.hasOwn(saved.env, name),
  );
  if (setup === null && image === null && variables.length === 0) return null;
  return { source: proposal.source, setup, image, env: Object.fromEntries(variables) };
}

export function withProposal(saved: FolderSettings, proposal: SetupProposal): FolderSettings {
  return {
    ...saved,
    setup: saved.setup ?? proposal.setup,
    image: saved.image ?? proposal.image,
    env: { ...proposal.env, ...saved.env },
  };
}
