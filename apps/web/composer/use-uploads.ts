import { useState } from "react";
import { call } from "../api/client.ts";
import { attempt } from "../ui/button.tsx";

const MAX_FILE_MIB = 25;

export interface Upload {
  key: number;
  name: string;
  /** Once the hub has it. */
  id?: string;
}

let lastKey = 0;

async function store(file: File): Promise<string> {
  if (file.size > MAX_FILE_MIB * 2 ** 20) throw new Error(`${file.name} is over ${MAX_FILE_MIB} MiB.`);
  const address = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
  return (await call("attachments.upload", { name: file.name, base64: address.split(",")[1] ?? "" })).id;
}

export function useUploads() {
  const [uploads, setUploads] = useState<Upload[]>([]);
  const remove = (key: number) => setUploads((all) => all.filter((upload) => upload.key !== key));
  async function upload(file: File) {
    const key = ++lastKey;
    setUploads((all) => [...all, { key, name: file.name }]);
    const id = await store(file).catch((error) => {
      remove(key);
      throw error;
    });
    setUploads((all) => all.map((other) => (other.key === key ? { ...other, id } : other)));
  }
  const add = (files: FileList | null) => {
    for (const file of files ?? []) attempt(() => upload(file));
  };
  return { uploads, setUploads, add, remove };
}
