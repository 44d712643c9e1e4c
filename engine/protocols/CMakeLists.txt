psilab_protocol(cm25)
