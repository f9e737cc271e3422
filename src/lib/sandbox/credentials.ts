// Where common tools keep their credentials.
import { join } from 'node:path';
import { folderOf, inHome, listMatching, pathsIn, within, xdg } from './known-paths.js';

export const cloudCredentials = (): Record<'aws' | 'google' | 'azure', string[]> => ({
  aws: [inHome('.aws'), ...pathsIn('AWS_SHARED_CREDENTIALS_FILE', 'AWS_WEB_IDENTITY_TOKEN_FILE')],
  google: [folderOf('CLOUDSDK_CONFIG', '.config/gcloud'), ...pathsIn('GOOGLE_APPLICATION_CREDENTIALS')],
  azure: [folderOf('AZURE_CONFIG_DIR', '.azure')],
});

export const githubCredentials = (): string => join(pathsIn('GH_CONFIG_DIR')[0] ?? xdg('CONFIG', 'gh'), 'hosts.yml');

/** What git, or a helper of git's, reads to sign in over HTTPS. */
export const listGitPasswords = (): string[] => [
  ...within(inHome(), '.git-credentials', '.netrc'),
  ...within(xdg('CONFIG'), 'git/credentials', 'glab-cli'),
  githubCredentials(),
];

/** A package registry's token, as in `~/.npmrc` or `~/.docker/config.json`, is not among them: installs need it. */
export const listCredentials = (): string[] => [
  inHome('.ssh'),
  ...within(folderOf('GNUPGHOME', '.gnupg'), 'private-keys-v1.d', 'secring.gpg'),
  ...within(inHome(), '.password-store', '.vault-token', '.pypirc'),
  ...within(inHome(), '.kube', '.oci', '.fly', '.s3cfg', '.boto', '.terraform.d/credentials.tfrc.json'),
  ...within(xdg('CONFIG'), 'hub', 'doctl', 'sops/age', 'rclone', 'op'),
  xdg('DATA', 'keyrings'),
  ...listGitPasswords(),
  ...Object.values(cloudCredentials()).flat(),
  ...pathsIn('KUBECONFIG'),
];

/** What ssh needs to sign in through its agent, without a private key. */
export const listPublicSshFiles = (): string[] => [
  ...listMatching(inHome('.ssh'), /^(config.*|conf\.d|known_hosts.*|allowed_signers|.*\.pub)$/),
  ...pathsIn('SSH_AUTH_SOCK'),
];
