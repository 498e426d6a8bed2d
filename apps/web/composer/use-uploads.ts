import { call } from "../api/client.ts";
import { readDraft, useDraft } from "../shell/drafts.ts";
import { attempt } from "../ui/button.tsx";
import { holdTab } from "../ui/leaving.ts";

const MAX_FILE_MIB = 25;

export interface Upload {
  key: number;
  name: string;
  /** Once the hub has it. */
  id?: string;
}

const FIRST_KEY = Date.now();
let lastKey = FIRST_KEY;

/** It was begun by a page that has since been reloaded or closed. */
const wasCutShort = ({ key, id }: Upload): boolean => !id && (key <= FIRST_KEY || key > lastKey);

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

/** The files of a draft. */
export function useUploads(place: string) {
  const filesPlace = `files.${place}`;
  const [kept = [], keep] = useDraft<Upload[]>(filesPlace);
  const uploads = kept.filter((upload) => !wasCutShort(upload));
  // Read afresh, since an upload may end after its composer has left the screen.
  function setUploads(change: (all: Upload[]) => Upload[]) {
    const all = change(readDraft(filesPlace) ?? []);
    keep(all.length > 0 ? all : undefined);
  }
  const remove = (key: number) => setUploads((all) => all.filter((upload) => upload.key !== key));
  async function upload(file: File) {
    const key = ++lastKey;
    setUploads((all) => [...all, { key, name: file.name }]);
    const id = await holdTab(store(file)).catch((error) => {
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
