import { pathIn } from '../paths.js';
import type { Finder, Proposal } from './types.js';

export const cargoChecks: Finder = async (tree, folder, names) => {
  if (!names.includes('Cargo.toml')) return [];
  const manifest = (await tree.text(pathIn(folder, 'Cargo.toml'))) ?? '';
  const scope = /^\[workspace\]/m.test(manifest) ? ' --workspace' : '';
  const test: Proposal = { command: `cargo test${scope}`, kind: 'test' };
  const usesClippy = /lints\.clippy/.test(manifest) || names.some((name) => /^\.?clippy\.toml$/.test(name));
  return usesClippy ? [{ command: `cargo clippy${scope}`, kind: 'lint' }, test] : [test];
};

export const goChecks: Finder = async (_tree, _folder, names) =>
  names.includes('go.mod')
    ? [
        { command: 'go vet ./...', kind: 'lint' },
        { command: 'go test ./...', kind: 'test' },
      ]
    : [];
