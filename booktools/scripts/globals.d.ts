/** What other scripts, and the data that the build writes, put on `window`. */
interface Window {
  MathJax?: {
    startup?: { promise: Promise<void> };
    typesetPromise?: (elements: Element[]) => Promise<void>;
  };
}
