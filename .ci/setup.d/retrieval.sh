# An embedding server and a rerank server, for `slate build` and the reranker condition.

# serve_bert MODEL PORT FLAG
serve_bert() {
	local file=$tools/${1#*/}.gguf
	if [ ! -f "$file" ]; then
		"$tools/python/bin/python" .ci/to_gguf.py "$1" "$tools/partial.gguf"
		mv "$tools/partial.gguf" "$file"
	fi
	"$tools/llama/bin/llama-server" --model "$file" --alias "$1" --port "$2" "$3" >"$logs/${1#*/}" 2>&1 &
	await "http://127.0.0.1:$2/health"
}

serve_bert sentence-transformers/all-MiniLM-L6-v2 18082 --embeddings
serve_bert cross-encoder/ms-marco-MiniLM-L6-v2 18083 --reranking
export EMBED_URL=http://127.0.0.1:18082/v1 RERANK_URL=http://127.0.0.1:18083/v1
