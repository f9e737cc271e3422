export class GitError extends Error {
  override name = 'GitError';
  constructor(
    args: string[],
    readonly detail: string,
  ) {
    super(`git ${args[0]} failed: ${detail.trim()}`);
  }
}

/** The command passed its deadline, and was ended with all that it had started. */
export class GitTimeoutError extends GitError {
  override name = 'GitTimeoutError';
}

/** The command was ended, or never begun, because its run is stopping. */
export class GitStoppedError extends GitError {
  override name = 'GitStoppedError';
}

/** Such a command may have done any part of its work, and may have been killed before it could remove its locks. */
export const isCutShort = (error: unknown): boolean =>
  error instanceof GitStoppedError || error instanceof GitTimeoutError;

/** The repository signs its commits, and the signer failed or kept us waiting. No agent can mend that. */
export class SigningError extends Error {
  override name = 'SigningError';
  constructor(detail: string) {
    super(
      `A commit could not be signed: ${detail.trim().replace(/\.$/, '')}. Unlock the key in gpg-agent or ssh-agent ` +
        'for as long as the run takes, or turn signing off here with `git config commit.gpgSign false`.',
    );
  }
}
