// Starts the page: loads its WebAssembly module, decompresses it and instantiates it. The build
// appends the call to `startApplication`. Also renders the copy of the page that a user saves.

/** @typedef {(options: { module_or_path: Uint8Array }) => Promise<unknown>} ModuleInitializer */

// A copy of the document as it was served, before the application changes it.
const initialDocument = /** @type {HTMLElement} */ (document.documentElement.cloneNode(true));

/**
 * Shows the error message of index.html if any step fails.
 * @param {ModuleInitializer} initializePage
 * @param {ModuleInitializer & { unpack: (compressed: Uint8Array) => Uint8Array }} unpacker
 */
// biome-ignore lint/correctness/noUnusedVariables: the build appends the call.
async function startApplication(initializePage, unpacker) {
  const errorMessage = getElement("startup-error");
  try {
    const [compressedModule] = await Promise.all([
      loadBytes("module"),
      unpacker({ module_or_path: await loadBytes("unpacker") }),
    ]);
    await initializePage({ module_or_path: unpacker.unpack(compressedModule) });
    errorMessage.remove();
  } catch (error) {
    errorMessage.hidden = false;
    throw error;
  } finally {
    getElement("loading").remove();
  }
}

/**
 * Returns the single-file version of this page, with `project` inside. The application calls it.
 * @param {Blob} project
 * @param {Uint8Array<ArrayBuffer>} readersModule
 */
// biome-ignore lint/correctness/noUnusedVariables: the WebAssembly module imports it.
async function renderWebPage(project, readersModule) {
  const root = /** @type {HTMLElement} */ (initialDocument.cloneNode(true));
  /** @param {string} selector */
  const findElement = (selector) => /** @type {HTMLElement} */ (root.querySelector(selector));
  const blobs = { module: new Blob([await loadBytes("module")]), readers: new Blob([readersModule]), project };
  for (const [id, blob] of Object.entries(blobs)) {
    // Base64 has no markup characters, so no text of the user's can end the element.
    const textContent = await encodeBase64(blob);
    findElement(`#${id}`).replaceWith(Object.assign(document.createElement("script"), { id, type: "text/plain", textContent }));
  }
  const glue = findElement("#glue");
  glue.removeAttribute("data-offline");
  findElement("meta[http-equiv=Content-Security-Policy]").setAttribute("content", String(glue.dataset.embeddedPolicy));
  findElement("#project-notice").hidden = false;
  return new Blob(["<!doctype html>\n", root.outerHTML]);
}

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
function encodeBase64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

/**
 * Fetches the target of the element `id` if it is a link. Otherwise decodes its Base64 text.
 * @param {string} id
 */
async function loadBytes(id) {
  const element = getElement(id);
  if (element instanceof HTMLLinkElement) {
    const response = await fetch(element.href);
    if (!response.ok) {
      throw new Error(`${element.href} has status ${response.status}`);
    }
    return new Uint8Array(await response.arrayBuffer());
  }
  return Uint8Array.from(atob(element.textContent), (character) => character.charCodeAt(0));
}

/** @param {string} id */
function getElement(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
