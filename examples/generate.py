"""Generates text with a small language model, on the CPU. It knows nothing of aclprof.

pip install torch transformers
aclprof run -o profiles -- python examples/generate.py
aclprof report profiles
"""

from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL = "distilbert/distilgpt2"


def main() -> None:
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForCausalLM.from_pretrained(MODEL)
    prompt = tokenizer("The first thing to know about a slow program is", return_tensors="pt")
    tokens = model.generate(**prompt, max_new_tokens=48, pad_token_id=tokenizer.eos_token_id)
    print(tokenizer.decode(tokens[0]).strip())


if __name__ == "__main__":
    main()
