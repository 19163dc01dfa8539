import js from "@eslint/js";
import globals from "globals";

const PLAYER = "optseg/experiment/online/player";

export default [
  { ignores: [".venv/", "build/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error", "max-len": ["error", 110] },
  },
  { files: ["tools/**", "tests/**/player/**"], languageOptions: { globals: globals.node } },
  {
    // The oldest browsers in tools/browser_support.js know the syntax of 2022, apart from these parts.
    files: [`${PLAYER}/*.js`],
    languageOptions: { ecmaVersion: 2022 },
    rules: {
      "no-restricted-syntax": [
        "error",
        { selector: "StaticBlock", message: "Safari has static blocks only from 16.4." },
        {
          selector: "Literal[regex.pattern=/\\(\\?<[=!]/]",
          message: "Safari has lookbehind only from 16.4.",
        },
      ],
    },
  },
  {
    files: [`${PLAYER}/boot.js`],
    languageOptions: { ecmaVersion: 5, sourceType: "script" },
    rules: { "no-var": "off" },
  },
];
