import { joinPath } from '../path-rules.js';
import type { Finder, ProposedCheck } from './types.js';

export const cargoChecks: Finder = async (tree, folder, names) => {
  if (!names.includes('Cargo.toml')) return [];
  const manifest = (await tree.text(joinPath(folder, 'Cargo.toml'))) ?? '';
  const scope = /^\[workspace\]/m.test(manifest) ? ' --workspace' : '';
  // Cargo otherwise stops at the first target that fails, and an old failure would hide the later ones.
  const test: ProposedCheck = { command: `cargo test${scope} --no-fail-fast`, kind: 'test' };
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
