// The module that the engine loads. The build makes `tickhost-main` the game's main file.

import "./globals";

import main from "tickhost-main";

import { Module } from "../schema";
import { exportsOf } from "./hooks";

if (!(main instanceof Module)) throw new Error("end the main file with `export default game({ .. })`");

export const {
  setup,
  tickHooks,
  sessionHooks,
  connectionHooks,
  entityHooks,
  timerHooks,
  signalHooks,
  outsideHooks,
  contactHooks,
  swapHooks,
} = exportsOf(main);
