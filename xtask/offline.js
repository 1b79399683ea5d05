// The service worker, which caches one release of the site for offline use. It never receives the
// user's table. The build replaces the two placeholders.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

// Includes the scope, because deployments on one origin share their cache storage.
const CACHE_PREFIX = `motley ${worker.registration.scope} `;
const CACHE_NAME = `${CACHE_PREFIX}{{release}}`;
const PAGE_URL = new URL("./", worker.location.href).href;
// The readers module is precached too, so that the server cannot infer the type of an opened file.
const MODULE_URLS = "{{modules}}".split(" ").map((name) => PAGE_URL + name);
const NETWORK_TIMEOUT_MILLISECONDS = 3000;

worker.addEventListener("install", (event) => event.waitUntil(precacheRelease()));
// Without `claim`, the page of the first visit would still fetch the readers from the server.
worker.addEventListener("activate", (event) => event.waitUntil(deleteStaleCaches().then(() => worker.clients.claim())));

// Modules are cache-first, because their names contain a content hash. The page is network-first,
// so that a new release is loaded whenever the server responds.
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const url = request.url.split(/[?#]/)[0];
  if (url === PAGE_URL || url === `${PAGE_URL}index.html`) {
    event.respondWith(fetchNetworkFirst(request));
  } else if (MODULE_URLS.includes(url)) {
    event.respondWith(fetchCacheFirst(url, request));
  }
});

/**
 * Returns the server's response to `request`, or the cached page on an error or a timeout.
 * @param {Request} request
 */
async function fetchNetworkFirst(request) {
  const signal = AbortSignal.timeout(NETWORK_TIMEOUT_MILLISECONDS);
  const response = await fetch(request, { cache: "no-cache", signal })
    // The timeout also aborts the body, so the body is read in full before the response is returned.
    .then((response) => response.clone().arrayBuffer().then(() => response))
    .catch(() => undefined);
  return response && response.status < 400 ? response : fetchCacheFirst(PAGE_URL, request);
}

async function precacheRelease() {
  const cache = await caches.open(CACHE_NAME);
  await cache.addAll([new Request(PAGE_URL, { cache: "no-cache" }), ...MODULE_URLS]);
  await worker.skipWaiting();
}

async function deleteStaleCaches() {
  const staleNames = (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX) && name !== CACHE_NAME);
  await Promise.all(staleNames.map((name) => caches.delete(name)));
}

/**
 * Returns the cached response for `url`, or fetches `fallbackRequest` on a cache miss.
 * @param {string} url
 * @param {Request} fallbackRequest
 */
async function fetchCacheFirst(url, fallbackRequest) {
  return (await caches.match(url, { cacheName: CACHE_NAME })) ?? fetch(fallbackRequest);
}
