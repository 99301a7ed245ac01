# Why a document was not used.
phrases:
  only a pointer to the text: 仅指向他处，没有正文
