import { defaultKeymap, history, historyKeymap, indentLess, indentMore } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

/**
 * @param {string} text
 * @param {string} name What a screen reader calls the editor.
 * @param {{changed: (text: string) => void, check: () => void}} on
 */
export function makeEditor(text, name, on) {
  const check = () => (on.check(), true);
  const editor = new EditorView({
    doc: text,
    extensions: [
      keymap.of([
        { key: "Mod-Enter", run: check },
        { key: "Shift-Enter", run: check },
        { key: "Tab", run: indentMore, shift: indentLess },
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      pythonLanguage,
      indentUnit.of("    "),
      indentOnInput(),
      history(),
      lineNumbers(),
      bracketMatching(),
      syntaxHighlighting(classHighlighter),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": name, tabindex: "0" }),
      EditorView.updateListener.of((update) => {
        if (update.docChanged) on.changed(update.state.doc.toString());
      }),
    ],
  });
  // Someone who is tabbing through the page passes straight on. Any other key, or a click, ends that.
  editor.contentDOM.addEventListener("focus", () => editor.setTabFocusMode(Number.MAX_VALUE));
  editor.contentDOM.addEventListener("click", () => editor.setTabFocusMode(false));
  // The theme would take "/" to mean search, and an arrow to mean the next chapter.
  editor.dom.addEventListener("keydown", (event) => event.stopPropagation());
  return editor;
}
