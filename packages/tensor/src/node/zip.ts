/**
 * Zip members that are stored, not compressed. adm-zip takes their checksums a byte at a time in JavaScript, which costs
 * more than most kernels do, so they go through zlib's here.
 */
import zlib from "node:zlib";
import type AdmZip from "adm-zip";

const STORED = 0;

function checksum(bytes: Uint8Array): number {
  if (zlib.crc32 !== undefined) return zlib.crc32(bytes);
  // Before Node 20.15, zlib gives it only in gzip's trailer.
  const packed = zlib.gzipSync(bytes, { level: 0 });
  return packed.readUInt32LE(packed.length - 8);
}

/** A member's bytes, in a buffer of their own. adm-zip reads whatever isn't stored and intact, or says what is wrong. */
export function contentsOf(member: AdmZip.IZipEntry): Uint8Array {
  const { method, crc, size, compressedSize } = member.header;
  const stored = method === STORED && size === compressedSize ? member.getCompressedData() : undefined;
  return stored !== undefined && checksum(stored) === crc ? new Uint8Array(stored) : member.getData();
}

/** Little-endian fields, each given as its width in bytes and its value. */
function fields(...list: [width: number, value: number][]): Buffer {
  const record = Buffer.alloc(list.reduce((bytes, [width]) => bytes + width, 0));
  list.reduce((at, [width, value]) => record.writeUIntLE(value, at, width), 0);
  return record;
}

/** The pieces of an archive under 4 GiB, laid out as in section 4.3 of PKWARE's APPNOTE. Names are ASCII. */
export function storedZip(members: readonly (readonly [name: string, bytes: Uint8Array])[]): Uint8Array[] {
  const [version, firstDayOf1980] = [20, 0x21];
  const body: Uint8Array[] = [];
  const directory: Uint8Array[] = [];
  let offset = 0;
  for (const [name, bytes] of members) {
    const common = Buffer.concat([
      fields([2, version], [2, 0], [2, STORED], [2, 0], [2, firstDayOf1980]),
      fields([4, checksum(bytes)], [4, bytes.length], [4, bytes.length], [2, name.length], [2, 0]),
    ]);
    const header = Buffer.concat([fields([4, 0x04034b50]), common, Buffer.from(name)]);
    body.push(header, bytes);
    directory.push(
      fields([4, 0x02014b50], [2, version]),
      common,
      fields([6, 0], [4, 0], [4, offset]),
      Buffer.from(name),
    );
    offset += header.length + bytes.length;
  }
  const [listing, count] = [Buffer.concat(directory), members.length];
  const end = fields(
    [4, 0x06054b50],
    [4, 0],
    [2, count],
    [2, count],
    [4, listing.length],
    [4, offset],
    [2, 0],
  );
  return [...body, listing, end];
}
