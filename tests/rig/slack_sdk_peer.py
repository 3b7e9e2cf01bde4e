"""Has Slack's own SDK read what Paddock posts, and then take one button press from the test's server.

Usage: slack_sdk_peer.py API_URL APP_TOKEN BOT_TOKEN MESSAGES_JSON      Prints the press as the SDK understood it.
"""

import json
import queue
import sys

from slack_sdk import WebClient
from slack_sdk.models.blocks import Block
from slack_sdk.socket_mode import SocketModeClient
from slack_sdk.socket_mode.response import SocketModeResponse

url, app_token, bot_token, messages = sys.argv[1:]
web = WebClient(token=bot_token, base_url=url + "/")

for message in json.loads(messages):
    # The SDK validates as it writes, and drops what it does not know.
    blocks = [block.to_dict() for block in Block.parse_all(message["blocks"])]
    assert blocks == message["blocks"], blocks
    send = web.chat_update if "ts" in message else web.chat_postMessage
    assert send(**message)["ts"]

requests = queue.Queue()
socket = SocketModeClient(app_token=app_token, web_client=web)
socket.proxy = None
socket.socket_mode_request_listeners.append(lambda _client, request: requests.put(request))
socket.connect()
request = requests.get(timeout=30)
socket.send_socket_mode_response(SocketModeResponse(envelope_id=request.envelope_id))
print(json.dumps({"type": request.type, "envelope_id": request.envelope_id, "payload": request.payload}))
socket.close()
