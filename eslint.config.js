import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

const forbid = (...patterns) => ({ '@typescript-eslint/no-restricted-imports': ['error', { patterns }] });
const above = (names) => ({ regex: `^(\\.\\.?/)+(${names})(/|\\.js$)`, message: 'Imports run downward.' });

export default defineConfig(
  { ignores: ['dist', 'tests/**/fixtures'] },
  js.configs.recommended,
  ts.configs.strict,
  { languageOptions: { globals: { console: 'readonly', process: 'readonly', URL: 'readonly' } } },
  {
    files: ['src/**/*.ts'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
      '@typescript-eslint/no-unsafe-assignment': 'error',
      '@typescript-eslint/no-unsafe-member-access': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  {
    files: ['src/*/**/*.ts'],
    ignores: ['src/{cli,client,workflows,activities,server}/**'],
    rules: forbid(above('cli|client|worker|workflows|activities|server'), {
      group: ['@temporalio/*'],
      message: 'This layer knows nothing of Temporal.',
    }),
  },
  { files: ['src/server/**'], rules: forbid(above('cli|client|worker|workflows|activities')) },
  { files: ['src/activities/**'], rules: forbid(above('cli|client|worker|workflows')) },
  { files: ['src/client.ts', 'src/client/**', 'src/worker.ts'], rules: forbid(above('cli')) },
  {
    files: ['src/cli/**'],
    rules: forbid({
      regex: '^(@temporalio/|(\\.\\./)+(worker|workflows|activities|run|steps|launch|fleet)(/|\\.js$))',
      allowTypeImports: true,
      message: 'Commands reach runs through the client.',
    }),
  },
  {
    files: ['src/workflows/**'],
    rules: forbid({
      regex: '^(?!\\./|@temporalio/workflow$|async-mutex$|\\.\\./contract\\.js$)',
      allowTypeImports: true,
      message: 'Workflows are deterministic: import only types from outside.',
    }),
  },
  { files: ['tests/**'], rules: { '@typescript-eslint/no-non-null-assertion': 'off' } },
);
