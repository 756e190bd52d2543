// Signs bodies as jambonz does, and checks verbs with jambonz's own validator, which throws at a bad one.

import { createHmac } from "node:crypto";
import { createInterface } from "node:readline";

const [secret, library] = process.argv.slice(2);
const { validate } = (await import(library)).default;
const logger = { debug() {}, info() {}, error() {} };

for await (const line of createInterface({ input: process.stdin })) {
  const { verbs, body, age } = JSON.parse(line);
  if (verbs) {
    validate(logger, verbs);
    console.log(true);
  } else {
    const time = Math.floor(Date.now() / 1000) - age;
    const signature = createHmac("sha256", secret).update(`${time}.${body}`).digest("hex");
    console.log(JSON.stringify(`t=${time},v1=${signature}`));
  }
}
