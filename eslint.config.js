import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: ["**/target/", "**/.venv/", "**/.tickhost/"] },
  js.configs.recommended,
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ["**/*.ts"] })),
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
  {
    files: [
      "clients/js/src/**",
      "examples/*/web/**",
      "host/cli/src/run/**",
      "host/cli/templates/shared/web/**",
      "host/server/console/**",
      "tests/browser/**",
    ],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ["clients/js/test/**", "guest-sdk/typescript/**/*.js", "tests/browser/**", "tests/{languages,typing}/*.js"],
    languageOptions: { globals: globals.node },
  },
];
