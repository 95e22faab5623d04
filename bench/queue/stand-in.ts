// A worker that opens nothing. It answers with what a real one would send for a keyworded photo, each time another.
import { createHash, randomBytes } from "node:crypto";
import { basename } from "node:path";
import { queueAddress } from "../../src/cluster/queue/address.ts";
import { Consumer } from "../../src/cluster/queue/consumer.ts";
import type { Order, Reply } from "../../src/collection/workers/messages.ts";
import { signatureOf } from "../../src/duplicates/signature.ts";
import { WIDTH } from "../../src/model/shape.ts";
import { blendedRecords } from "../harness/blended.ts";

const recordOf = blendedRecords();
const signature = signatureOf(randomBytes(224 * 224 * 3));
const noise = randomBytes(1 << 20);

async function handle({ path, spaces }: Order): Promise<Reply> {
  const row = Number.parseInt(basename(path), 10);
  const picture = {
    hash: Uint8Array.from(createHash("md5").update(path).digest()),
    format: "jpeg",
    raw: false,
    width: 6000,
    height: 4000,
    camera: "Nikon Z 6",
    takenAt: Date.UTC(2020, 0) + 7_000 * row,
    description: { keywords: recordOf(row).keywords.map((name) => [name]), captions: [] },
    warnings: [],
  };
  const vectors = [new Int8Array(noise.buffer, row % (noise.length - WIDTH), WIDTH).slice()];
  return { picture: spaces?.length ? { ...picture, signature, vectors } : picture, sidecars: [] };
}

const consumer = await Consumer.open<Order, Reply>(queueAddress(process.env.KITH_QUEUE ?? ""));
console.log("Ready");
await consumer.run({ capacity: 1024, handle });
