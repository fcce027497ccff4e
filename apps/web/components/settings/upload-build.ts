import { API_PREFIX, ApiError, BuildRef } from "@truetap/protocol";

/** With XMLHttpRequest, because fetch reports no upload progress. `share` runs from 0 to 1. */
export function uploadBuild(file: File, signal: AbortSignal, onProgress: (share: number) => void): Promise<BuildRef> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `${API_PREFIX}/builds?${new URLSearchParams({ name: file.name })}`);
    request.setRequestHeader("content-type", "application/octet-stream");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onload = () => {
      const build = BuildRef.safeParse(request.response);
      if (build.success) return resolve(build.data);
      const refusal = ApiError.safeParse(request.response).data?.error.message;
      reject(new Error(refusal ?? `The upload was answered with HTTP ${request.status}. A proxy may limit its size.`));
    };
    request.onerror = () => reject(new Error("The connection broke during the upload. Nothing was stored; try again."));
    request.onabort = () => reject(signal.reason);
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}
