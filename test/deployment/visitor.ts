import { openStream, targetOf } from '../support/gatehouse';

export const bearer = (token) => ({ Authorization: `Bearer ${token}` });

/** Someone who calls Gatehouse at `base` with these headers, keeps cookies, and follows no redirect. */
export function visitor(base, headers = {}, cookies = new Map()) {
  const allHeaders = () => ({ Cookie: [...cookies].map((pair) => pair.join('=')).join('; '), ...headers });
  async function send(path, init = {}) {
    const response = await fetch(path.startsWith('/') ? `${base}${path}` : path, {
      redirect: 'manual',
      ...init,
      headers: { ...allHeaders(), ...init.headers },
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line);
      if (value) cookies.set(name, value);
      else cookies.delete(name);
    }
    return response;
  }
  const get = async (path) => (await send(`/api/v1${path}`)).json();
  const post = (body, more = {}) =>
    send('/api/v1/actions', {
      method: 'POST',
      headers: { 'Content-Type': 'application/json', ...more },
      body: JSON.stringify(body),
    });
  return {
    cookies,
    send,
    get,
    post,
    names: async () => (await get('/jobs?sort=name')).rows?.map(({ name }) => name),
    stream: (query = '') => openStream(`${base}/api/v1/stream?${query}`, allHeaders()),
    submit: (path, fields = {}, more = {}) =>
      send(path, { method: 'POST', body: new URLSearchParams(fields), headers: more }),
    act: async (action, object, more = {}) =>
      (await (await post({ action, targets: [targetOf(object)], ...more })).json()).results[0],
  };
}
