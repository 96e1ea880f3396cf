MATCH (head:Head {id: 0}), (tip:Tip {id: 0})
RETURN head.size < tip.size
