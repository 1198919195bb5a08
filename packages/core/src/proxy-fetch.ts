/** `fetch` through the proxy that the environment names. The host program's own requests are unaffected. */
import type { Dispatcher } from 'undici';

import { InputError } from './errors.js';

const dispatchers = new Map<string, Dispatcher>();

function readVariable(name: string): string {
  return (process.env[name.toLowerCase()] || process.env[name] || '').trim();
}

/** As in curl and pip, `ALL_PROXY` is the fallback and the scheme defaults to `http`. */
function readProxyUrl(name: 'HTTP_PROXY' | 'HTTPS_PROXY'): string {
  const variable = readVariable(name) ? name : 'ALL_PROXY';
  const value = readVariable(variable).replace(/^socks5h:/, 'socks5:');
  if (!value) return '';
  const url = URL.parse(value.includes('://') ? value : `http://${value}`);
  if (url && /^(https?|socks5?):$/.test(url.protocol)) return url.href;
  // The value is not quoted, because it can contain a password.
  throw new InputError({
    cause: `${variable} is not a valid HTTP, HTTPS or SOCKS5 proxy URL`,
    remedy: 'Set it to a URL such as http://proxy.example:3128, or unset it.',
  });
}

/** Honours `HTTP_PROXY`, `HTTPS_PROXY`, `ALL_PROXY` and `NO_PROXY`, in upper or lower case. */
export async function fetchWithProxy(url: string | URL, init: RequestInit = {}): Promise<Response> {
  const options = {
    httpProxy: readProxyUrl('HTTP_PROXY'),
    httpsProxy: readProxyUrl('HTTPS_PROXY'),
    noProxy: readVariable('NO_PROXY'),
    // Many proxies allow CONNECT to port 443 only, so plain HTTP requests are forwarded.
    proxyTunnel: false,
  };
  if (!options.httpProxy && !options.httpsProxy) return fetch(url, init);
  const { EnvHttpProxyAgent } = await import('undici');
  const dispatcher = dispatchers.getOrInsertComputed(
    JSON.stringify(options),
    () => new EnvHttpProxyAgent(options),
  );
  return fetch(url, { ...init, dispatcher: dispatcher as unknown as RequestInit['dispatcher'] });
}
