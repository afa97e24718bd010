// The adapter for hyparquet. It serves paths from stdin, as docs/conformance.md describes.
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { asyncBufferFromFile, parquetReadObjects } from 'hyparquet'
import { compressors } from 'hyparquet-compressors'

const answer = fields => console.log(JSON.stringify(fields))
const plain = (_, value) => typeof value === 'bigint' || typeof value === 'number' ? `${value}` : value

answer({ version: JSON.parse(readFileSync(new URL('node_modules/hyparquet/package.json', import.meta.url))).version })
for await (const path of createInterface({ input: process.stdin })) {
  try {
    const rows = await parquetReadObjects({ file: await asyncBufferFromFile(path), compressors })
    answer({ rows: createHash('sha256').update(JSON.stringify(rows, plain)).digest('hex') })
  } catch (error) {
    answer({ error: `${error}` })
  }
}
