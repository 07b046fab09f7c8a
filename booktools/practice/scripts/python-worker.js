/** Loads Python, says so, and then answers each request in turn. */

const FOLDER = new URL("../python/", import.meta.url).href;

async function load() {
  // Revalidated, since an older self-check might not understand this page's cells.
  const archives = ["numpy.zip", "selfcheck.zip"].map(async (name) => {
    const response = await fetch(FOLDER + name, { cache: "no-cache" });
    if (!response.ok) throw new Error(`${name}: ${response.status}`);
    return response.arrayBuffer();
  });
  /** @type {Promise<typeof import("pyodide")>} */
  const runtime = import(`${FOLDER}pyodide.mjs`);
  const [pyodide, ...contents] = await Promise.all([
    runtime.then(({ loadPyodide }) => loadPyodide({ indexURL: FOLDER, stdin: () => null })),
    ...archives,
  ]);
  // The working folder is on Python's path.
  for (const content of contents) pyodide.unpackArchive(content, "zip");
  return pyodide.pyimport("answering").reply;
}

/** @param {unknown} error */
const crash = (error) => postMessage({ crash: String(error).slice(0, 200) });

load().then((reply) => {
  onmessage = ({ data }) => {
    try {
      postMessage(JSON.parse(reply(data.answer, data.cell, data.locate)));
    } catch (error) {
      crash(error);
    }
  };
  postMessage({});
}, crash);
