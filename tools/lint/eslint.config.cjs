const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  { ignores: ["build/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  { files: ["ext/**/*.js", "test/**/*.js"], languageOptions: { globals: globals.browser, sourceType: "script" } },
];
