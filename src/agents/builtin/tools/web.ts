import * as z from 'zod';
import type { Settings } from '../../../lib/config/schema.js';
import { createFetch } from '../../../lib/fetch.js';
import { oneLine } from '../../../lib/text.js';
import { Refusal } from '../guardrails/refusal.js';
import { defineTool, type BuiltinTool } from './tool.js';

const RESULTS = 8;
const TIMEOUT_MS = 20_000;

const SEARCH_URLS = {
  brave: 'https://api.search.brave.com/res/v1/web/search',
  serp: 'https://serpapi.com/search.json',
};

interface SearchResults {
  web?: { results?: { title: string; url: string; description?: string }[] };
  organic_results?: { title: string; link: string; snippet?: string }[];
}

/** No tool unless a service has a key. Brave comes first. */
export function searchWeb(settings: Settings['search'], env: NodeJS.ProcessEnv, urls = SEARCH_URLS): BuiltinTool[] {
  const [braveKey, serpKey] = [env[settings.brave_api_key_env], env[settings.serp_api_key_env]];
  const key = braveKey || serpKey;
  if (!key) return [];
  const send = createFetch();
  const search = (q: string, signal: AbortSignal): Promise<Response> =>
    braveKey
      ? send(`${urls.brave}?${new URLSearchParams({ q })}`, { signal, headers: { 'x-subscription-token': key } })
      : send(`${urls.serp}?${new URLSearchParams({ q, engine: 'google', api_key: key })}`, { signal });

  const tool = defineTool({
    name: 'search_web',
    description: 'Search the web, for documentation or the cause of an error.',
    phase: 'observe',
    input: z.object({ query: z.string().min(1) }),
    async plan({ query }, { signal }) {
      const response = await search(query, AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]));
      if (!response.ok) throw new Refusal(`The search service answered ${response.status}.`);
      const { web, organic_results: organic = [] } = (await response.json()) as SearchResults;
      const pages = [
        ...(web?.results ?? []).map(({ title, url, description }) => [title, url, description]),
        ...organic.map(({ title, link, snippet }) => [title, link, snippet]),
      ];
      const texts = pages.slice(0, RESULTS).map((page) => page.map((line) => oneLine(line ?? '')).join('\n'));
      return { output: texts.join('\n\n') || 'No results.' };
    },
  });
  return [tool];
}
