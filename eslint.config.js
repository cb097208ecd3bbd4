import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/", "**/.venv/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      // Names and reasons come from other people, and stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  { files: ["clients/js/src/**", "examples/*/web/**", "tests/browser/**"], languageOptions: { globals: globals.browser } },
  { files: ["clients/js/test/**", "tests/browser/**"], languageOptions: { globals: globals.node } },
];
