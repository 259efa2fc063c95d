#!/usr/bin/env node
// Stands in for the binary of this system's package: its streams, signals and exit status are ours.
"use strict";
const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { join } = require("node:path");
const { isatty } = require("node:tty");

/** @type {{name: string}} */
const { name } = require(join(__dirname, "package.json"));
const isWindows = process.platform === "win32";
/** @type {NodeJS.Signals[]} */
const SIGNALS = isWindows ? ["SIGINT", "SIGBREAK"] : ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2"];

/**
 * Exits as `timeout` and our `run` do when they fail themselves.
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`${name}: ${message}`);
  process.exit(125);
}

/** @returns {string} */
function findBinary() {
  const holder = `${name}-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${holder}/bin/${name}${isWindows ? ".exe" : ""}`);
  } catch {
    return fail(
      `the package ${holder} is not installed. Install again without --omit=optional; ` +
        "or, if there is no such package for this system, build with cargo.",
    );
  }
}

const binary = findBinary();
const words = process.argv.slice(2);

// From Node.js 22.15, the binary can take this process over.
if (!isWindows) process.execve?.(binary, [binary, ...words], process.env);

for (const signal of SIGNALS) {
  // A terminal sends these to the child too, and a second Ctrl-C would end many a host.
  const hasArrived = isWindows || (["SIGINT", "SIGQUIT"].includes(signal) && (isatty(0) || isatty(1)));
  process.on(signal, () => hasArrived || child.kill(signal));
}
const child = spawn(binary, words, { stdio: "inherit" });
child.on("error", (error) => fail(`cannot run ${binary}: ${error.message}`));
child.on("exit", (status, signal) => {
  if (!signal) process.exit(status);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
  // For a signal that Node.js ignores, such as SIGPIPE.
  process.exit(128 + constants.signals[signal]);
});
