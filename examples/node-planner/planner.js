// A whole plugin without the Go SDK. Like minimal-planner, it charges each query by
// its length and how often it runs, and runs identical queries once.
const path = require("node:path");
const grpc = require("@grpc/grpc-js");
const loader = require("@grpc/proto-loader");

const description = {
  name: "minimal-node",
  version: "1",
  costUnit: "characters per second",
  languages: ["LANGUAGE_PROMQL"],
  models: ["FACT_INTERVALS"],
  sharesWork: true,
};

function plan({ workload }) {
  const costs = new Map(workload.queries.map((q) => [`${q.intervalMs} ${q.text}`, (q.text.length * 1000) / q.intervalMs]));
  return { status: "STATUS_PLANNED", cost: [...costs.values()].reduce((a, b) => a + b, 0) };
}

if (process.env.PLANFUZZ_PLUGIN !== "planner") {
  console.error("This is a plugin. Run it as: fuzzer --planner 'node planner.js'");
  process.exit(2);
}
const protocol = loader.loadSync("planfuzz/v1/planner.proto", { includeDirs: [path.join(__dirname, "../../proto")], defaults: true });
const server = new grpc.Server({ "grpc.max_receive_message_length": 256 << 20 });
server.addService(protocol["planfuzz.v1.PlannerService"], {
  Describe: (_, done) => done(null, { description }),
  Plan: (call) => {
    for (const task of call.request.tasks) call.write({ replies: [plan(task)] });
    call.end();
  },
});
const socket = path.join(process.env.PLUGIN_UNIX_SOCKET_DIR, "socket");
server.bindAsync(`unix:${socket}`, grpc.ServerCredentials.createInsecure(), (error) => {
  if (error) throw error;
  console.log(`1|1|unix|${socket}|grpc`);
});
