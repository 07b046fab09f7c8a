import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "_build/", "classroom/", "dist/", "node_modules/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  {
    // These are served as they are, and share the page's global scope.
    files: ["_static/*.js", "booktools/templates/*.js"],
    languageOptions: { sourceType: "script" },
  },
];
