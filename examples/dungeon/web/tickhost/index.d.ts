// The server provides this folder. This file only tells the type checker what is in it.

export * from "../../../../clients/js/src/index.js";
