import type { Settings } from '../../../lib/config/schema.js';
import type { Role } from '../../types.js';
import { runBuild, runCommand, runTest } from './commands.js';
import { askUser, declareDone, declareFailed } from './dialogue.js';
import { explainCode } from './explain.js';
import { listDir, loadFiles, readFile } from './read.js';
import { searchCodebase } from './search.js';
import type { BuiltinTool } from './tool.js';
import { searchWeb } from './web.js';
import { deleteFile, editFile, writeFile } from './write.js';

export const selectTools = (role: Role, search: Settings['search'], env: NodeJS.ProcessEnv): BuiltinTool[] => [
  ...[readFile, listDir, loadFiles, explainCode, searchCodebase, ...searchWeb(search, env)],
  ...(role === 'implement' ? [writeFile, editFile, deleteFile, runCommand, runTest, runBuild] : []),
  ...[askUser, declareDone(role), declareFailed],
];
