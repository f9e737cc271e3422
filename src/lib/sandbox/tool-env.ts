/** What common tools must be told in order to work inside a sandbox. */
export const toolEnv = (): Record<string, string> => unsignedCommits();

/** The keys are hidden. An agent's own commits never land, and those of a project's tests need no signature. */
function unsignedCommits(): Record<string, string> {
  const settings = ["'commit.gpgsign=false'", "'tag.gpgsign=false'"];
  return { GIT_CONFIG_PARAMETERS: [process.env.GIT_CONFIG_PARAMETERS, ...settings].filter(Boolean).join(' ') };
}
