"""OpenAI, and whatever speaks its format: OpenRouter, Ollama, vLLM, llama.cpp."""
