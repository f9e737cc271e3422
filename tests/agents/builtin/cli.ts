import type { Files } from '../../support/folders.js';
import type { Reply, Script } from '../../support/model-server.js';
import { Project } from '../../support/project.js';
import { KEY, serve } from './script.js';

/** A project whose user has a key, and a scripted server as the provider's. */
export async function projectWithModel(script: Script | Reply[], files: Files = { 'README.md': '' }) {
  const { url, requests } = await serve(script);
  const project = new Project(files);
  project.env.ANTHROPIC_API_KEY = KEY;
  project.leaveNote('ralph-home/config.toml', `[providers.anthropic]\nbase_url = "${url}/v1"\n`);
  return { project, requests, url };
}

export const eventsOf = (stdout: string) => stdout.split('\n').map((line) => JSON.parse(line));
