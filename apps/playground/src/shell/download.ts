/** Hands a file to the user. */
export function download(content: Blob, name: string): void {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(content),
    download: name,
  });
  link.click();
  setTimeout(URL.revokeObjectURL, 60_000, link.href);
}
