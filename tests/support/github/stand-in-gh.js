// Does what the product asks of `gh`, against the scripted GitHub, so that `npm test` needs no gh.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';

const [command, ...args] = process.argv.slice(2);
const flag = (name) => args.find((arg) => arg.startsWith(`--${name}=`))?.split('=')[1];

async function call(path, method, body) {
  const headers = { authorization: `token ${process.env.GH_TOKEN}` };
  const [response] = await once(
    request(`${process.env.HTTP_PROXY}/${path}`, { method, headers, agent: false }).end(body || undefined),
    'response',
  );
  const data = await json(response);
  if (response.statusCode !== 200) {
    console.log(JSON.stringify(data));
    console.error(`gh: ${data.message} (HTTP ${response.statusCode})`);
    process.exit(1);
  }
  return { data, next: /localhost\/(.*?)>; rel="next"/.exec(response.headers.link)?.[1] };
}

async function main() {
  if (command === '--version') return console.log('gh version 2.23.0');
  if (!process.env.GH_TOKEN) process.exit(4);
  if (command === 'repo') {
    const { data } = await call('graphql', 'POST', JSON.stringify({ query: 'query RepositoryInfo' }));
    return console.log(JSON.stringify(data.data.repository));
  }
  const body = flag('input') && readFileSync(0);
  for (let path = args.at(-1); path;) {
    const { data, next } = await call(path, flag('method') ?? (body ? 'POST' : 'GET'), body);
    for (const item of flag('jq') ? data : [data]) console.log(JSON.stringify(item));
    path = args.includes('--paginate') && next;
  }
}

await main();
