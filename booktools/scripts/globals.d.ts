/** What other scripts, and the data that the build writes, put on `window`. */
interface Window {
  MathJax?: {
    startup?: { promise: Promise<void> };
    typesetClear?: (elements: Element[]) => void;
    typesetPromise?: (elements: Element[]) => Promise<void>;
  };
  /** The labels of the exercises that can be answered in the page, by page. */
  bookExercises: Record<string, string[]>;
  bookSearch: import("../search/scripts/ranking.js").Book;
}

declare module "*.css";
