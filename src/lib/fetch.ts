import { getProxyForUrl } from 'proxy-from-env';
import { Agent, fetch as undiciFetch, ProxyAgent, type Dispatcher } from 'undici';

/** A proxy would take these for itself. */
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** A `fetch` that honours HTTPS_PROXY, HTTP_PROXY and NO_PROXY, which Node's own ignores. */
export function createFetch(options: Pick<Agent.Options, 'headersTimeout' | 'bodyTimeout'> = {}): typeof fetch {
  const dispatchers = new Map<string, Dispatcher>();
  const send = (address: string | URL, request?: Parameters<typeof undiciFetch>[1]): Promise<unknown> => {
    const url = new URL(address);
    const proxy = LOOPBACK.test(url.hostname) ? '' : getProxyForUrl(url.href);
    const dispatcher =
      dispatchers.get(proxy) ?? (proxy ? new ProxyAgent({ ...options, uri: proxy }) : new Agent(options));
    dispatchers.set(proxy, dispatcher);
    return undiciFetch(url, { ...request, dispatcher });
  };
  return send as typeof fetch;
}
