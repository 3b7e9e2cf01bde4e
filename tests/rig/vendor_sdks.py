"""The vendors' own SDKs as a second opinion on the scripted server and on Paddock's requests.

read API URL: reads one streamed reply and prints what the SDK made of it.
accepts API BODY: prints whether the body of a request fits the types that the SDK declares for it.
check-bedrock REQUEST SECRET: prints the signature that a request should have.
check-otlp REQUEST -: parses a trace request with the protocol's own definitions, and prints how many spans it has.
"""

import json
import sys
import types
import typing

HELLO = [{"role": "user", "content": "hello"}]


def bedrock_client(url):
    import boto3

    return boto3.client("bedrock-runtime", "us-east-1", endpoint_url=url, aws_access_key_id="a", aws_secret_access_key="b")


def openai_chat(url):
    from openai import OpenAI

    with OpenAI(base_url=url, api_key="k").chat.completions.stream(model="m", messages=HELLO) as stream:
        reply = stream.get_final_completion()
    message = reply.choices[0].message
    call = message.tool_calls[0].function
    return message.content, call.name, json.loads(call.arguments), reply.usage.prompt_tokens_details.cached_tokens, reply.usage.completion_tokens


def openai_responses(url):
    from openai import OpenAI

    with OpenAI(base_url=url, api_key="k").responses.stream(model="m", input="hello") as stream:
        reply = stream.get_final_response()
    call = reply.output[-1]
    return reply.output_text, call.name, json.loads(call.arguments), reply.usage.input_tokens_details.cached_tokens, reply.usage.output_tokens


def anthropic(url):
    from anthropic import Anthropic

    with Anthropic(base_url=url.removesuffix("/v1"), api_key="k").messages.stream(model="m", max_tokens=9, messages=HELLO) as stream:
        reply = stream.get_final_message()
    text, call = reply.content
    return text.text, call.name, call.input, reply.usage.cache_read_input_tokens, reply.usage.output_tokens


def bedrock(url):
    events = list(bedrock_client(url).converse_stream(modelId="m", messages=[{"role": "user", "content": [{"text": "hello"}]}])["stream"])
    deltas = [event["contentBlockDelta"]["delta"] for event in events if "contentBlockDelta" in event]
    name = next(event["contentBlockStart"]["start"]["toolUse"]["name"] for event in events if "contentBlockStart" in event)
    arguments, usage = "".join(delta["toolUse"]["input"] for delta in deltas[1:]), events[-1]["metadata"]["usage"]
    return deltas[0]["text"], name, json.loads(arguments), usage["cacheReadInputTokens"], usage["outputTokens"]


def fits(value, hint):
    """Whether JSON has a declared type. The SDKs check nothing as they run, and no key may be unknown."""
    from typing_extensions import get_args, get_origin, get_type_hints, is_typeddict

    origin, arguments = get_origin(hint), get_args(hint)
    if hasattr(hint, "__value__"):
        return fits(value, hint.__value__)
    if origin in (typing.Union, types.UnionType):
        return any(fits(value, choice) for choice in arguments)
    if origin is typing.Literal:
        return value in arguments
    if is_typeddict(hint):
        fields = get_type_hints(hint)
        required = [name for name, field in get_type_hints(hint, include_extras=True).items() if "Required[" in str(field)[:30]]
        return isinstance(value, dict) and all(name in value for name in required) and all(name in fields and fits(item, fields[name]) for name, item in value.items())
    if origin is dict:
        return isinstance(value, dict)
    if origin:
        return isinstance(value, list) and all(fits(item, arguments[0]) for item in value)
    return isinstance(value, hint)


def accepts(api, text):
    body = json.loads(text)
    if api == "bedrock":
        from botocore.validate import ParamValidator

        shape = bedrock_client("http://127.0.0.1").meta.service_model.operation_model("ConverseStream").input_shape
        return not ParamValidator().validate({"modelId": "m", **body}, shape).has_errors()
    if api == "anthropic":
        from anthropic.types.message_create_params import MessageCreateParamsStreaming as declared
    elif api == "openai-chat":
        from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming as declared
    else:
        from openai.types.responses.response_create_params import ResponseCreateParamsStreaming as declared
    return fits(body, declared)


def check_bedrock(raw, secret):
    from botocore.auth import SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.credentials import Credentials

    sent = json.loads(raw)
    headers, origin = sent["headers"], "http://" + sent["headers"]["host"]
    signed = headers["authorization"].split("SignedHeaders=")[1].split(",")[0].split(";")
    request = AWSRequest("POST", origin + sent["path"], {name: headers[name] for name in signed}, sent["body"].encode())
    request.context["timestamp"] = headers["x-amz-date"]
    signer = SigV4Auth(Credentials("", secret), "bedrock", "eu-west-1")
    return signer.signature(signer.string_to_sign(request, signer.canonical_request(request)), request)


def check_otlp(body, _):
    from google.protobuf.json_format import Parse
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    return len(Parse(body, ExportTraceServiceRequest()).resource_spans[0].scope_spans[0].spans)


command, first, second = sys.argv[1:]
print(json.dumps(globals()[first.replace("-", "_")](second) if command == "read" else globals()[command.replace("-", "_")](first, second)))
